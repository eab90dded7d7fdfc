#include <fmt/core.h>
#include <tbb/info.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <deque>

#include "host/files/part_file.hpp"
#include "host/video/stages.hpp"
#include "kernels/launches.hpp"

namespace shadowcut {
namespace {

namespace fs = std::filesystem;

constexpr double kLookAheadSeconds = 120;

/// Of the frames that it is offered, counted from 0, `Detector::seed` takes at most these: it doubles its stride
/// whenever it holds the most that it keeps.
bool may_be_seed(std::int64_t index) {
  return index >= 0 && index % std::bit_ceil<std::uint64_t>(index / kMaxSeedFrames + 1) == 0;
}

class Run {
 public:
  explicit Run(const DetectJob& job)
      : job_(job),
        destinations_(destinations_of(job.outputs)),
        detector_(job.options),
        threads_(job.options.threads > 0 ? job.options.threads : tbb::info::default_concurrency()),
        reading_{Content::picture, job.options.fps, threads_, detector_.device(), {}, job.stop},
        // A GPU wants a whole epoch in one launch, with the next one already decoded.
        batch_frames_(detector_.device().cuda_context != nullptr ? 16 : 4) {}

  DetectSummary run() {
    summary_.device = detector_.device();
    try {
      read_and_detect();
    } catch (const FileError&) {
      if (!is_stopped()) throw;  // stopping cuts the inputs short
    }
    summary_.stopped = is_stopped();
    if (summary_.stopped) summary_.damage.clear();
    if (summary_.frames == 0 && !summary_.stopped)
      throw FileError(fmt::format("{} ends before frame {}", name(), job_.frames.first));
    if (summary_.frames > 0) close_products();
    return summary_;
  }

 private:
  void read_and_detect() {
    const bool looks_ahead =
        !job_.live && job_.background.empty() && std::ranges::none_of(job_.parts, PartFile::is_stream);
    ReaderOptions first_reading = reading_;
    if (looks_ahead)
      first_reading.needs_pixels = [this](std::int64_t number) { return may_be_seed(number - job_.frames.first); };
    std::optional<VideoReader> reader(std::in_place, job_.parts, first_reading);
    summary_.decoder = reader->decoder();
    read_side_inputs();
    for (const auto& [kind, destination] : destinations_)
      products_.emplace_back(open_product(kind, destination, job_, threads_), batch_frames_);
    if (looks_ahead) {
      look_ahead(*reader);
      reader.emplace(job_.parts, reading_);
    }
    detect_all(*reader);
    summary_.decoder = reader->decoder();
    summary_.damage = reader->damage().empty() && foreground_ ? foreground_->damage() : reader->damage();
  }

  [[nodiscard]] std::string name() const {
    return job_.parts.front() == "-" ? "standard input" : job_.parts.front().string();
  }
  [[nodiscard]] bool is_stopped() const { return job_.stop != nullptr && *job_.stop; }

  void read_side_inputs() {
    const auto image = [](const fs::path& path, Content content) {
      VideoReader reader(path, {content});
      if (!reader.damage().empty()) throw FileError(reader.damage());
      return reader.read();
    };
    if (!job_.roi.empty()) roi_ = image(job_.roi, Content::stencil);
    if (!job_.background.empty()) background_ = image(job_.background, Content::picture);
    if (!job_.foreground.empty())
      foreground_.emplace(job_.foreground, ReaderOptions{Content::stencil, job_.options.fps, 1, {}, {}, job_.stop});
    if (roi_) detector_.set_roi(roi_->view);
    if (background_ && !foreground_) detector_.set_background(background_->view);
  }

  void check_size(const Frame& frame, const std::optional<Frame>& other, const fs::path& path, const char* role) const {
    if (!other || (other->view.width == frame.view.width && other->view.height == frame.view.height)) return;
    throw FileError(fmt::format("{} is {}x{}, but {} is {}x{}; the {} must have the video's size", path.string(),
                                other->view.width, other->view.height, name(), frame.view.width, frame.view.height,
                                role));
  }

  void look_ahead(VideoReader& reader) {
    Prefetcher frames(reader, {job_.frames.first}, batch_frames_);
    std::optional<double> start;
    for (std::int64_t count = 1; !is_stopped(); ++count) {
      const std::vector<Prefetcher::Item> next = frames.take(1);
      if (next.empty()) return;
      const Frame& frame = next.front().frame;
      check_size(frame, roi_, job_.roi, "region mask");
      start = start.value_or(frame.time_seconds);
      // A time lapse needs more than two minutes to give a median.
      constexpr int kLeastFrames = 24;
      if (frame.time_seconds - *start > kLookAheadSeconds && count > kLeastFrames) return;
      detector_.seed(frame.view);
      if (job_.on_progress) job_.on_progress({count, std::nullopt, true});
    }
  }

  /// Queues a frame, and returns the foreground mask that must live until it is collected.
  std::optional<Frame> submit(const Frame& frame) {
    check_size(frame, roi_, job_.roi, "region mask");
    check_size(frame, background_, job_.background, "background");
    Request request{.time_seconds = frame.time_seconds};
    const Outputs& outputs = job_.outputs;
    request.to_host =
        job_.on_frame || !(outputs.masks + outputs.overlay + outputs.shadow_free + outputs.scores).empty();
    request.scores = !outputs.scores.empty();
    request.working_images = job_.working_images || !outputs.shadow_free.empty();
    std::optional<Frame> mask;
    while (foreground_ && (!mask || mask->number < frame.number)) {
      mask = foreground_->read();
      if (!mask || mask->number > frame.number)
        throw FileError(fmt::format("{} has no mask for frame {} of {}; the foreground needs one for each frame",
                                    job_.foreground.string(), frame.number, name()));
      check_size(frame, mask, job_.foreground, "foreground");
      request.foreground = mask->view;
      if (background_) request.background = background_->view;
    }
    detector_.submit(frame.view, request);
    return mask;
  }

  void detect_all(VideoReader& reader) {
    Prefetcher frames(reader, job_.frames, batch_frames_);
    while (!is_stopped() && std::ranges::none_of(products_, &ProductThread::failed)) {
      const std::vector<Prefetcher::Item> batch = frames.take(batch_frames_);
      if (batch.empty() || is_stopped()) return;
      std::vector<std::optional<Frame>> masks(batch.size());
      for (std::size_t i = 0; i < batch.size(); ++i) masks[i] = submit(batch[i].frame);
      std::vector<Result> results = detector_.collect();
      for (std::size_t i = 0; i < batch.size(); ++i) pass_on(batch[i], std::move(results[i]));
    }
  }

  void pass_on(const Prefetcher::Item& input, Result result) {
    if (result.error) std::rethrow_exception(result.error);
    if (job_.on_frame) job_.on_frame(input.frame, result);
    summary_.scale = result.scale;
    ++summary_.frames;
    const auto item = std::make_shared<const ProductThread::Item>(ProductThread::Item{input.frame, std::move(result)});
    for (ProductThread& product : products_) product.add(item);
    const double share_of_range =
        static_cast<double>(summary_.frames) / static_cast<double>(job_.frames.last - job_.frames.first + 1);
    if (job_.on_progress)
      job_.on_progress({summary_.frames,
                        input.share_read ? std::optional(std::max(*input.share_read, share_of_range)) : std::nullopt,
                        false});
  }

  /// When one output fails, as on a full disk, what all have written so far is kept, unfinished.
  void close_products() {
    std::exception_ptr failure;
    for (ProductThread& product : products_) {
      if (const std::exception_ptr error = product.close(); !failure) failure = error;
    }
    for (ProductThread& product : products_) {
      try {
        if (!failure && !summary_.stopped) summary_.files.push_back(product.output().finish());
      } catch (const FileError&) {
        failure = std::current_exception();  // a network file system reports a full disk only now
      }
      if (failure || summary_.stopped) summary_.files.push_back(product.output().keep_partial());
    }
    if (failure) std::rethrow_exception(failure);
  }

  const DetectJob& job_;
  std::vector<std::pair<ProductKind, Destination>> destinations_;
  Detector detector_;
  int threads_;
  ReaderOptions reading_;
  int batch_frames_;
  std::optional<Frame> roi_, background_;
  std::optional<VideoReader> foreground_;
  std::deque<ProductThread> products_;
  DetectSummary summary_;
};

}  // namespace

DetectSummary detect(const DetectJob& job) {
  const auto start = std::chrono::steady_clock::now();
  DetectSummary summary = Run(job).run();
  summary.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return summary;
}

}  // namespace shadowcut
