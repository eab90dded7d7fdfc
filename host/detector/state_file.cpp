#include <cstring>

#include "host/detector/camera.hpp"
#include "host/detector/source.hpp"
#include "host/files/archive.hpp"

namespace shadowcut {
namespace {

using nlohmann::json;

constexpr ArchiveKind kStateFile{"SHCSTATE", "state", 1,
                                 kMaxPixels* BackgroundPlanes::kCount * sizeof(Pixel) + (1 << 20)};
constexpr int kFirstFloatPlane = 2;
constexpr int kFirstUnsignedPlane = 5;

json colour_json(Colour colour) { return {{"r", colour.r}, {"g", colour.g}, {"b", colour.b}}; }

Colour colour_in(const json& object, float low, float high) {
  return {bounded(object, "r", low, high), bounded(object, "g", low, high), bounded(object, "b", low, high)};
}

Schedule schedule_in(const json& object) {
  constexpr double kAnyTime = std::numeric_limits<double>::max();
  constexpr int kAnyCount = 1000;
  Schedule schedule;
  schedule.lessons = bounded(object, "lessons", 0, kAnyCount);
  schedule.lessons_in_epoch = bounded(object, "lessons_in_epoch", 0, kAnyCount);
  schedule.frames_since_lesson = bounded(object, "frames_since_lesson", 0, kAnyCount);
  schedule.seconds_since_lesson = bounded(object, "seconds_since_lesson", 0.0, kAnyTime);
  schedule.last_gap_seconds = bounded(object, "last_gap_seconds", 0.0, kAnyTime);
  schedule.frame_seconds = bounded(object, "frame_seconds", 0.0, kAnyTime);
  if (!object.at("last_time_seconds").is_null())
    schedule.last_time_seconds = bounded(object, "last_time_seconds", -kAnyTime, kAnyTime);
  return schedule;
}

void check_floats(std::string_view plane, float least) {
  constexpr float kLargest = 1e7F;
  for (std::size_t at = 0; at < plane.size(); at += sizeof(float)) {
    float value = 0;
    std::memcpy(&value, &plane[at], sizeof(float));
    if (!(value >= least && value <= kLargest)) throw std::range_error("a pixel's value is out of range");
  }
}

CameraState parse_state(Device& device, const Archive& archive) {
  const json& header = archive.header;
  CameraState state;
  state.width = bounded(header, "width", 1, kMaxSidePx);
  state.height = bounded(header, "height", 1, kMaxSidePx);
  state.scale = bounded(header, "scale", 1, std::min({kMaxScale, state.width, state.height}));
  state.schedule = schedule_in(header.at("schedule"));
  state.lost_frames = bounded(header, "lost_frames", 0, 1000);
  const Grid grid = grid_for(state.scale, state.width, state.height);
  const std::size_t row_bytes = grid.width * sizeof(Pixel);
  const std::size_t plane_bytes = row_bytes * grid.height;
  if (archive.payload.size() != plane_bytes * BackgroundPlanes::kCount)
    throw std::range_error("its pixels do not match its size");
  for (int p = kFirstFloatPlane; p < BackgroundPlanes::kCount; ++p) {
    check_floats(archive.payload.substr(p * plane_bytes, plane_bytes), p < kFirstUnsignedPlane ? -1e7F : 0);
  }
  state.background = std::make_unique<Background>(device, grid);
  state.background->tone = {colour_in(header.at("gain"), 0.01F, 100), colour_in(header.at("offset"), -1e4F, 1e4F)};
  state.background->fixed = header.at("fixed").get<bool>();
  for (int p = 0; p < BackgroundPlanes::kCount; ++p) {
    device.copy(state.background->plane(p), grid.pitch() * sizeof(Pixel), &archive.payload[p * plane_bytes], row_bytes,
                row_bytes, grid.height);
  }
  device.finish();
  return state;
}

}  // namespace

std::string encode_state(Device& device, const CameraState& state) {
  const Background& background = *state.background;
  const Grid grid = background.grid();
  const std::size_t row_bytes = grid.width * sizeof(Pixel);
  std::string payload(row_bytes * grid.height * BackgroundPlanes::kCount, '\0');
  for (int p = 0; p < BackgroundPlanes::kCount; ++p) {
    device.copy(&payload[p * row_bytes * grid.height], row_bytes, background.plane(p), grid.pitch() * sizeof(Pixel),
                row_bytes, grid.height);
  }
  device.finish();
  const Schedule& s = state.schedule;
  const json schedule{{"lessons", s.lessons},
                      {"lessons_in_epoch", s.lessons_in_epoch},
                      {"frames_since_lesson", s.frames_since_lesson},
                      {"seconds_since_lesson", s.seconds_since_lesson},
                      {"last_gap_seconds", s.last_gap_seconds},
                      {"frame_seconds", s.frame_seconds},
                      {"last_time_seconds", s.last_time_seconds ? json(*s.last_time_seconds) : json()}};
  const json header{{"width", state.width},
                    {"height", state.height},
                    {"scale", state.scale},
                    {"schedule", schedule},
                    {"lost_frames", state.lost_frames},
                    {"gain", colour_json(background.tone.gain)},
                    {"offset", colour_json(background.tone.offset)},
                    {"fixed", background.fixed}};
  return pack_archive(kStateFile, header, payload);
}

CameraState decode_state(Device& device, std::string_view bytes, const std::string& name) {
  return parse_archive(kStateFile, bytes, name, [&](const Archive& archive) { return parse_state(device, archive); });
}

CameraState load_state(Device& device, const std::filesystem::path& file) {
  return decode_state(device, read_archive(kStateFile, file), file.string());
}

}  // namespace shadowcut
