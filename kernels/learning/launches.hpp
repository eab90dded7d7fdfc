// The arguments of the training kernels.
#pragma once

#include "kernels/portable.hpp"

namespace shadowcut {

/// The values that one tile of an element-wise training kernel takes.
inline constexpr int kChunk = 4096;

/// Makes the rows `[max(sums + bias, 0), 1, target]` of an ELM's least-squares problem. A tile is 16 rows.
struct ElmRows {
  static constexpr const char* kName = "elm rows";
  using Tile = NoTile;
  static constexpr int kRows = 16;
  const float *sums, *bias, *targets;
  int rows, hidden;
  double* out;
};

/// Adds a bias to each row of a matrix, and applies ReLU if asked. A tile is 64 rows.
struct Activate {
  static constexpr const char* kName = "activate";
  using Tile = NoTile;
  static constexpr int kRows = 64;
  float* values;
  const float* bias;
  int rows, columns;
  bool rectifies;
};

/// Zeroes the gradient where ReLU gave zero.
struct GateGradient {
  static constexpr const char* kName = "gate gradient";
  using Tile = NoTile;
  const float* outputs;
  float* gradient;
  int count;
};

/// Squared hinge loss against targets of -1 and 1, and its gradient times `weight`.
struct HingeLoss {
  static constexpr const char* kName = "hinge loss";
  using Tile = NoTile;
  const float *scores, *targets;
  float *losses, *gradient;
  float weight;
  int count;
};

struct AdamStep {
  static constexpr const char* kName = "adam step";
  static constexpr float kMeanDecay = 0.9F;
  static constexpr float kSquareDecay = 0.999F;
  using Tile = NoTile;
  float* weights;
  const float* gradient;
  float *mean, *square;
  float rate, decay;  ///< the rate includes the correction for the moments' start at zero
  int count;
};

struct SgdStep {
  static constexpr const char* kName = "sgd step";
  using Tile = NoTile;
  float* weights;
  const float* gradient;
  float* velocity;
  float rate, momentum, decay;
  int count;
};

/// Zeroes the half of the values that `seed` picks, and doubles the others.
struct Dropout {
  static constexpr const char* kName = "dropout";
  using Tile = NoTile;
  float* values;
  std::uint32_t seed;
  int count;
};

/// Each tile writes the column sums of `a`, and then those of `a b`, over its own rows.
struct SumColumns {
  static constexpr const char* kName = "sum columns";
  using Tile = NoTile;
  static constexpr int kRows = 64;
  const float *a, *b;
  int rows, columns;
  float* sums;
};

/// `out = max(floor, p a + q b + r)`, where `terms` holds a row each of p, q and r.
struct MixColumns {
  static constexpr const char* kName = "mix columns";
  using Tile = NoTile;
  static constexpr int kRows = 64;
  const float *a, *b, *terms;
  int rows, columns;
  float floor;
  float* out;
};

/// A batch of images, each pixel's channels side by side. In the kernels on them a tile is one row of the result,
/// counted through all images.
struct Volume {
  int images = 0, height = 1, width = 1, channels = 0;

  [[nodiscard]] constexpr int pixels() const { return images * height * width; }
  [[nodiscard]] constexpr std::ptrdiff_t at(int image, int y, int x) const {
    return ((static_cast<std::ptrdiff_t>(image) * height + y) * width + x) * channels;
  }
  [[nodiscard]] constexpr std::size_t size() const { return at(images, 0, 0); }
};

/// Writes the window round each pixel as a row, which makes a convolution a matrix product.
struct Unfold {
  static constexpr const char* kName = "unfold";
  using Tile = NoTile;
  const float* input;
  Volume from, to;
  int window, padding, first_row;
  float* windows;
};

/// Swaps units with inputs and mirrors the taps: the filters that take a gradient backwards. A tile is one input.
struct FlipFilters {
  static constexpr const char* kName = "flip filters";
  using Tile = NoTile;
  const float* weights;
  int units, taps, inputs;
  float* flipped;
};

struct Pool2x2 {
  static constexpr const char* kName = "pool";
  using Tile = NoTile;
  const float* input;
  float* output;
  Volume from, to;
  int stride;
};

/// Adds each pooled value's gradient to that of the input which it came from.
struct Unpool2x2 {
  static constexpr const char* kName = "unpool";
  using Tile = NoTile;
  Pool2x2 pool;
  const float* gradient;
  float* input_gradient;
};

/// `output` is `fine` plus `coarse` at twice its size.
struct Join {
  static constexpr const char* kName = "join";
  using Tile = NoTile;
  const float *coarse, *fine;
  Volume to;
  float* output;
};

/// The sum of each 2x2 pixels.
struct SumQuads {
  static constexpr const char* kName = "sum quads";
  using Tile = NoTile;
  const float* fine;
  Volume to;
  float* coarse;
};

}  // namespace shadowcut
