#include <fmt/format.h>

#include <iostream>

#include "host/cli/commands.hpp"
#include "host/cli/interrupts.hpp"
#include "host/cli/progress.hpp"
#include "host/cli/side_by_side.hpp"

namespace shadowcut {
namespace {

std::string summary_lines(const std::string& name, const DetectSummary& summary) {
  const DeviceInfo& device = summary.device;
  std::string lines = fmt::format(
      "{}: {} frames, device {} ({}{}), decoder {}, scale {}, {:.0f} frames a second; wrote {}\n", name, summary.frames,
      device.name, device.description, device.fallback_reason.empty() ? "" : "; " + device.fallback_reason,
      summary.decoder, summary.scale, static_cast<double>(summary.frames) / summary.seconds,
      summary.files.empty() ? "nothing" : fmt::format("{}", fmt::join(summary.files, ", ")));
  if (!summary.damage.empty())
    lines += fmt::format("shadowcut: {}; the outputs hold all that could be decoded\n", summary.damage);
  if (summary.stopped) lines += fmt::format("shadowcut: {} was interrupted, and its outputs are unfinished\n", name);
  return lines;
}

/// Returns whether the job went well.
bool run_job(DetectJob& job, std::size_t index, ProgressDisplay& display) {
  job.on_progress = [&](const Progress& progress) { display.update(index, progress); };
  std::string name = job.parts.front() == "-" ? "standard input" : job.parts.front().string();
  if (job.parts.size() > 1) name += fmt::format(" and {} more", job.parts.size() - 1);
  try {
    const DetectSummary summary = detect(job);
    display.finish(index, summary_lines(name, summary));
    return summary.damage.empty() && !summary.stopped;
  } catch (const FileError& error) {
    display.finish(index, fmt::format("shadowcut: {}\n", error.what()));
  } catch (const std::exception& error) {
    display.finish(index, fmt::format("shadowcut: {}: {}\n", name, error.what()));
  }
  return false;
}

}  // namespace

int run_detect(const std::vector<std::filesystem::path>& inputs, const DetectJob& pattern,
               const PlanOptions& plan_options, bool quiet) {
  Plan plan = plan_jobs(inputs, pattern, plan_options);
  const bool on_gpu = Detector(pattern.options).device().cuda_context != nullptr;
  for (const std::filesystem::path& input : plan.skipped) std::cerr << input.string() << ": already done\n";

  const std::atomic<bool>& interrupted = catch_interrupts();
  ProgressDisplay display(plan.jobs.size(), quiet);
  std::atomic<std::size_t> done = 0;
  run_side_by_side(plan.jobs.size(), pattern.options.threads, on_gpu ? kMostOnGpu : kMostOnCpu,
                   [&](std::size_t i, int threads) {
                     plan.jobs[i].options.threads = threads;
                     plan.jobs[i].stop = &interrupted;
                     if (!interrupted && run_job(plan.jobs[i], i, display)) ++done;
                   });
  if (plan.jobs.size() > 1)
    std::cerr << fmt::format("{} of {} recordings done without a fault\n", done.load(), plan.jobs.size());
  return done == plan.jobs.size() ? 0 : 1;
}

}  // namespace shadowcut
