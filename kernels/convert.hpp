// Any input format to working pixels, reduced by a whole factor. Components are averaged first and turned into RGB
// afterwards, so the matrix is applied once for each working pixel.
#pragma once

#include "kernels/launches.hpp"

namespace shadowcut {

struct Convert::Tile {
  Sheet<std::uint16_t, kStrip, kRowSamples> columns;
  Sheet<std::uint16_t, kStrip, kRowSamples> boxes;
  Sheet<std::uint8_t, kStrip, kRowSamples> means;
  Sheet<std::uint32_t, kStrip, kRowSamples / 4> components;
};

SHADOWCUT_KERNEL int top_byte(std::uint8_t sample) { return sample; }
SHADOWCUT_KERNEL int top_byte(std::uint16_t sample) { return smaller((sample + 128) >> 8, 255); }

SHADOWCUT_KERNEL Colour to_rgb(const std::array<Colour, 4>& matrix, std::uint32_t components) {
  const Colour c = colour_of(components);
  return matrix[0] * c.r + matrix[1] * c.g + matrix[2] * c.b + matrix[3];
}

/// Returns a function of (y, x) that gives the components of one pixel of the input, at full size.
template <class Sample>
SHADOWCUT_KERNEL auto source_reader(const Source& source) {
  std::array<Source::Plane, 3> planes{};
  std::uint32_t present = 0;
  SHADOWCUT_UNROLL
  for (int c = 0; c < 3; ++c) {
    const int p = smaller(c, source.plane_count - 1);
    planes[c] = source.planes[p];
    if (c - p >= planes[c].samples_per_pixel) continue;
    planes[c].data += (c - p) * sizeof(Sample);
    present |= 255U << (8 * c);
  }
  return [=](int y, int x) {
    std::uint32_t components = 0;
    SHADOWCUT_UNROLL
    for (int c = 0; c < 3; ++c) {
      const Source::Plane& plane = planes[c];
      const auto* row = reinterpret_cast<const Sample*>(plane.data + (y >> plane.shift_y) * plane.pitch_bytes);
      components |= static_cast<std::uint32_t>(top_byte(row[(x >> plane.shift_x) * plane.samples_per_pixel]))
                    << (8 * c);
    }
    return components & present;
  };
}

/// The working pixels of one tile.
struct ConvertArea {
  int x, y, columns, rows, scale;
};

/// Rows of bytes in which working pixel x starts at sample `(x * scale) >> shift_x`.
struct ByteRows {
  const std::uint8_t* data;
  std::ptrdiff_t pitch_bytes;
  int first_row, shift_y;
};

/// Leaves in `tile.means` the mean of the box that starts at each sample.
template <class Sample, class Block>
SHADOWCUT_KERNEL void average_boxes(Block block, Convert::Tile* tile, Source::Plane plane, ConvertArea area) {
  const int step = plane.samples_per_pixel;
  const int box_width = (area.scale + plane.shift_x) >> plane.shift_x;
  const int box_height = (area.scale + plane.shift_y) >> plane.shift_y;
  const int first = ((area.x * area.scale) >> plane.shift_x) * step;
  const int starts = ((((area.columns - 1) * area.scale) >> plane.shift_x) + 1) * step;
  // Two rows a phase. Where only one is left it is read twice, and masked away the second time.
  for (int k = 0; k < box_height; k += 2) {
    const int second = k + 1 < box_height ? 1 : 0;
    with_flag(k == 0, [&](auto is_first) {
      block.rows(0, area.rows, starts + (box_width - 1) * step, [=](int y) {
        const int row = (((area.y + y) * area.scale) >> plane.shift_y) + k;
        const auto samples = [=](int of) {
          return outside_tile(reinterpret_cast<const Sample*>(plane.data + of * plane.pitch_bytes) + first);
        };
        std::uint16_t* sums = &tile->columns(y, 0);
        return [=, upper = samples(row), lower = samples(row + second), kept = -second](int i) {
          const int pair = top_byte(upper[i]) + (top_byte(lower[i]) & kept);
          sums[i] = static_cast<std::uint16_t>(decltype(is_first)::value ? pair : sums[i] + pair);
        };
      });
    });
  }
  for (int k = 1; k < box_width - 1; ++k) {
    block.rows(0, area.rows, starts, [=](int y) {
      const std::uint16_t* before = k == 1 ? &tile->columns(y, 0) : &tile->boxes(y, 0);
      const std::uint16_t* next = &tile->columns(y, k * step);
      std::uint16_t* sums = &tile->boxes(y, 0);
      return [=](int i) { sums[i] = static_cast<std::uint16_t>(before[i] + next[i]); };
    });
  }
  const auto box = static_cast<std::uint32_t>(box_width * box_height);
  const std::uint32_t inverse = (1U << 24) / box + 1;
  const std::uint16_t kept = box_width > 1 ? 0xffff : 0;
  block.rows(0, area.rows, round_up(starts, 64), [=](int y) {
    const std::uint16_t* before = box_width <= 2 ? &tile->columns(y, 0) : &tile->boxes(y, 0);
    const std::uint16_t* last = &tile->columns(y, (box_width - 1) * step);
    std::uint8_t* means = &tile->means(y, 0);
    return [=](int i) {
      const auto sum = static_cast<std::uint16_t>(before[i] + (last[i] & kept));
      means[i] = static_cast<std::uint8_t>(((sum + box / 2) * inverse) >> 24);
    };
  });
}

/// Adds one plane's samples to `tile.components`, from component `first` on.
template <int Samples, class Block>
SHADOWCUT_KERNEL void pick_samples(Block block, Convert::Tile* tile, ByteRows bytes, int shift_x, int first,
                                   ConvertArea area) {
  const auto pick = [=](int count, auto place) {
    block.rows(0, area.rows, count, [=](int y) {
      const std::uint8_t* from = bytes.data + ((bytes.first_row + y) >> bytes.shift_y) * bytes.pitch_bytes;
      std::uint32_t* to = &tile->components(y, 0);
      const auto copy = [=](int x, int sample) {
        std::uint32_t value = 0;
        SHADOWCUT_UNROLL
        for (int c = 0; c < Samples; ++c) value |= static_cast<std::uint32_t>(from[sample * Samples + c]) << (8 * c);
        to[x] = (Samples > 2 || first == 0 ? 0 : to[x]) | value << (8 * first);
      };
      return [=](int i) { place(copy, i); };
    });
  };
  // The usual strides get loops of their own, which vectorise.
  const int half_steps = 2 * area.scale >> shift_x;
  if (half_steps == 2) return pick(area.columns, [](auto copy, int x) { copy(x, x); });
  if constexpr (Samples <= 2) {
    if (half_steps == 4) return pick(area.columns, [](auto copy, int x) { copy(x, 2 * x); });
    if (half_steps == 1) {
      return pick(divide_up(area.columns, 2), [](auto copy, int i) {
        copy(2 * i, i);
        copy(2 * i + 1, i);
      });
    }
  }
  if (half_steps % 2 == 0) return pick(area.columns, [=](auto copy, int x) { copy(x, x * (half_steps / 2)); });
  pick(area.columns, [=](auto copy, int x) { copy(x, x * half_steps / 2); });
}

template <class Block>
SHADOWCUT_KERNEL void run_tile(Block block, const Convert& launch, Convert::Tile* tile, int index, int job_index) {
  const ConvertJob& job = launch.jobs[job_index];
  const Grid grid = job.grid;
  if (index >= Convert::tiles(grid, job.scale)) return;
  const int span = Convert::span(job.scale);
  const int across = divide_up(grid.width, span);
  const int x0 = index % across * span;
  const int y0 = index / across * kStrip;
  const ConvertArea area{x0, y0, smaller(span, grid.width - x0), smaller(kStrip, grid.height - y0), job.scale};

  for (int p = 0; p < job.source.plane_count; ++p) {
    const Source::Plane plane = job.source.planes[p];
    ByteRows bytes{&tile->means(0, 0), Convert::kRowSamples, 0, 0};
    if (job.source.sample_bytes == 2) {
      average_boxes<std::uint16_t>(block, tile, plane, area);
    } else if (area.scale == 1 || (area.scale == 2 && plane.shift_x == 1 && plane.shift_y == 1)) {
      const int first = ((x0 * area.scale) >> plane.shift_x) * plane.samples_per_pixel;
      bytes = {plane.data + first, plane.pitch_bytes, y0, area.scale == 1 ? plane.shift_y : 0};
    } else {
      average_boxes<std::uint8_t>(block, tile, plane, area);
    }
    switch (plane.samples_per_pixel) {
      case 1: pick_samples<1>(block, tile, bytes, plane.shift_x, p, area); break;
      case 2: pick_samples<2>(block, tile, bytes, plane.shift_x, p, area); break;
      case 3: pick_samples<3>(block, tile, bytes, 0, 0, area); break;
      default: pick_samples<4>(block, tile, bytes, 0, 0, area); break;
    }
  }

  const std::array<Colour, 4> matrix = job.source.to_rgb;
  const Pixel kept = job.kept_alpha;
  const Pixel added = job.added_alpha;
  Pixel* target = job.target;
  block.rows(0, area.rows, area.columns, [=](int y) {
    const std::uint32_t* from = &tile->components(y, 0);
    Pixel* to = target + grid.at(y0 + y, x0);
    return [=](int x) { to[x] = pixel_of(to_rgb(matrix, from[x])) | (from[x] & kept) | added; };
  });
}

}  // namespace shadowcut
