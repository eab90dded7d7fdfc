// Every gradient against finite differences of the layer's own forward pass, and that pass against plain loops.
#include <deque>

#include "host/networks/convnet.hpp"
#include "host/training/descent.hpp"
#include "host/training/fcn_network.hpp"
#include "tests/support/devices.hpp"

namespace shadowcut {
namespace {

std::vector<float> normal_values(std::size_t count, int seed) {
  std::vector<float> values(count);
  cv::RNG(seed).fill(values, cv::RNG::NORMAL, 0, 1);
  return values;
}

LayerWeights drawn_layer(int window, int inputs, int units) {
  return {window, inputs, units, normal_values(window * window * inputs * units, 1), normal_values(units, 2)};
}

class Layers : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped()) return;
    device = open();
    algebra = algebra_for(*device);
  }

  float* on_device(const std::vector<float>& values) { return arrays.emplace_back().assign(*device, values); }
  Tensor tensor(Volume shape, int seed) { return {on_device(normal_values(shape.size(), seed)), shape}; }
  std::vector<float> read(Tensor values) { return download(*device, values.values, values.shape.size()); }

  /// The loss is the dot product of the outputs with these.
  static std::vector<float> slopes_for(const std::vector<float>& outputs) { return normal_values(outputs.size(), 9); }

  /// Compares the gradient of each `every`th value. A step that crosses a kink of ReLU or of a maximum proves
  /// nothing, and shows as two different one-sided slopes; nearly all must be clear of those.
  void expect_gradient(float* values, const float* gradient, std::size_t count,
                       const std::function<std::vector<float>()>& forward, std::size_t every = 1) {
    const std::vector<float> start = download(*device, values, count);
    const std::vector<float> expected = download(*device, gradient, count);
    const double size = cv::norm(expected, cv::NORM_INF);
    ASSERT_GT(size, 0);
    const auto loss_with = [&](std::size_t i, float value) {
      device->copy_bytes(values + i, &value, sizeof(value));
      const std::vector<float> outputs = forward();
      return cv::Mat_<double>(cv::Mat(outputs)).dot(cv::Mat_<double>(cv::Mat(slopes_for(outputs), true)));
    };
    constexpr float kStep = 1e-3F;
    std::size_t smooth = 0;
    for (std::size_t i = 0; i < count; i += every) {
      const std::array losses{loss_with(i, start[i] - kStep), loss_with(i, start[i] + kStep), loss_with(i, start[i])};
      if (std::abs(losses[0] + losses[1] - 2 * losses[2]) > 0.02 * size * kStep) continue;
      EXPECT_NEAR(expected[i], (losses[1] - losses[0]) / (2 * kStep), 0.015 * size) << i;
      ++smooth;
    }
    EXPECT_GT(smooth * every, count / 2);
  }

  std::unique_ptr<Device> device;
  std::unique_ptr<Algebra> algebra;
  std::deque<DeviceArray<float>> arrays;
};
ON_EVERY_KERNEL_BUILD(Layers);

TEST_P(Layers, AConvolutionMatchesPlainLoops) {
  const LayerWeights weights = drawn_layer(3, 5, 4);
  const Tensor input = tensor({3, 40, 17, 5}, 3);
  const std::vector<float> values = read(input);
  Convolution layer(*device, *algebra, weights, false, 1);
  const std::vector<float> found = read(layer.forward(input));
  ASSERT_EQ(found.size(), 3 * 40 * 17 * 4);
  for (int i = 0; i < std::ssize(found); ++i) {
    double sum = weights.bias[i % 4];
    for (int k = 0; k < 45; ++k) {
      const cv::Point at(i / 4 % 17 + k / 5 % 3 - 1, i / 4 / 17 % 40 + k / 15 - 1);
      if (at.inside({0, 0, 17, 40}))
        sum += weights.weights[i % 4 * 45 + k] * values[((i / 4 / 17 / 40 * 40 + at.y) * 17 + at.x) * 5 + k % 5];
    }
    ASSERT_NEAR(found[i], sum, 1e-4) << i;
  }
}

TEST_P(Layers, ConvolutionsAndDenseLayersHaveTheRightGradients) {
  for (const auto& [window, padding, inputs] : {std::array{3, 1, 3}, {5, 0, 3}, {1, 0, 3}, {1, 0, 6 * 7 * 3}}) {
    const LayerWeights weights = drawn_layer(window, inputs, 2);
    const Tensor input = tensor({2, 6, 7, 3}, 3);
    Convolution layer(*device, *algebra, weights, true, padding);
    const auto forward = [&] { return read(layer.forward(input)); };
    float* gradient = on_device(slopes_for(forward()));
    layer.backward(gradient);
    expect_gradient(input.values, layer.input_gradient(gradient), input.shape.size(), forward);
    expect_gradient(layer.weights.values(), layer.weights.gradient(), weights.weights.size(), forward);
    expect_gradient(layer.bias.values(), layer.bias.gradient(), 2, forward);
  }
}

TEST_P(Layers, BatchNormalisationHasTheRightGradients) {
  const Tensor input = tensor({2, 3, 6, 3}, 3);
  BatchNorm layer(*device, 3);
  const auto forward = [&] { return read(layer.forward(input)); };
  float* gradient = on_device(slopes_for(forward()));
  layer.backward(gradient);
  expect_gradient(input.values, gradient, input.shape.size(), forward);
  for (Parameter* parameter : {&layer.gain, &layer.offset})
    expect_gradient(parameter->values(), parameter->gradient(), 3, forward);
}

TEST_P(Layers, PoolingJoiningAndDropoutHaveTheRightGradients) {
  const Tensor input = tensor({2, 5, 4, 3}, 3);
  for (const int stride : {1, 2}) {
    MaxPool pool(*device, stride);
    const auto forward = [&] { return read(pool.forward(input)); };
    expect_gradient(input.values, pool.backward(on_device(slopes_for(forward()))), input.shape.size(), forward);
  }
  const Tensor fine = tensor({2, 10, 8, 3}, 4);
  SkipJoin join(*device);
  const auto joined = [&] { return read(join.forward(input, fine)); };
  float* gradient = on_device(slopes_for(joined()));
  expect_gradient(input.values, join.backward(gradient), input.shape.size(), joined);
  expect_gradient(fine.values, gradient, fine.shape.size(), joined, 7);

  const auto dropped = [&] {
    const Tensor copy{on_device(read(fine)), fine.shape};
    drop_out(*device, copy.values, fine.shape.size(), 5);
    return read(copy);
  };
  drop_out(*device, gradient, fine.shape.size(), 5);
  EXPECT_NEAR(cv::countNonZero(dropped()), 240, 40);
  expect_gradient(fine.values, gradient, fine.shape.size(), dropped, 7);
}

TEST_P(Layers, TheWholeFcnHasTheRightGradients) {
  std::vector<LayerWeights> weights = fcn_layers();
  draw_weights(weights, 1.4, cv::RNG(1));
  const Volume shape{1, 16, 16, kFcnInputs};
  FcnNetwork network(*device, *algebra, weights, false);
  const auto forward = [&] { return network.forward(normal_values(shape.size(), 2), shape); };
  network.backward(slopes_for(forward()));
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const std::size_t count = weights[i].weights.size();
    expect_gradient(network.layers[i].weights.values(), network.layers[i].weights.gradient(), count, forward,
                    count / 8 + 1);
  }
}

TEST_P(Layers, FoldingTheNormalisationAwayChangesNothing) {
  std::vector<LayerWeights> weights = fcn_layers();
  draw_weights(weights, 1, cv::RNG(1));
  const Volume shape{2, 16, 24, kFcnInputs};
  const std::vector<float> inputs = normal_values(shape.size(), 2);
  FcnNetwork network(*device, *algebra, weights, true);
  const std::vector<float> expected = network.forward(inputs, shape);
  EXPECT_LT(
      cv::norm(FcnNetwork(*device, *algebra, network.weights(), false).forward(inputs, shape), expected, cv::NORM_INF),
      1e-3);
}

TEST_P(Layers, TheWholeConvnetHasTheRightGradients) {
  const ConvnetShape shape{20};
  std::vector<LayerWeights> weights = convnet_layers(shape);
  draw_weights(weights, 1.4, cv::RNG(1));
  Convnet network(*device, *algebra, shape, weights);
  const auto forward = [&] { return network.forward(normal_values(shape.patches(1).size(), 2), 7); };
  network.backward(slopes_for(forward()));
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const std::size_t count = weights[i].weights.size();
    expect_gradient(network.layers[i].weights.values(), network.layers[i].weights.gradient(), count, forward,
                    count / 10 + 1);
  }
}

}  // namespace
}  // namespace shadowcut
