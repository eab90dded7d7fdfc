// The outputs of `detect`, each made from a frame and its result.
#pragma once

#include "host/video/sink.hpp"

namespace shadowcut {

class Product {
 public:
  virtual ~Product() = default;
  virtual void add(const Frame& frame, const Result& result) = 0;
  virtual Output& output() = 0;
};

enum class ProductKind { masks, scores, overlay, shadow_free, blobs };

/// The outputs that are named. Throws ArgumentError for one that makes no sense.
std::vector<std::pair<ProductKind, Destination>> destinations_of(const Outputs& outputs);

std::unique_ptr<Product> open_product(ProductKind kind, const Destination& destination, const DetectJob& job,
                                      int threads);

}  // namespace shadowcut
