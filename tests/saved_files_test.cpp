#include <fstream>

#include "host/demo/demo_scene.hpp"
#include "host/models/model_file.hpp"
#include "tests/support/program.hpp"

namespace shadowcut {
namespace {

const std::filesystem::path kFixtures = SOURCE_FOLDER "/tests/fixtures";

class SavedFiles : public OnDevice {
 protected:
  ScratchFolder folder;
};
ON_EVERY_DEVICE(SavedFiles);

// These files must open, and still work, in every later version.
TEST_P(SavedFiles, OfFormatVersion1StillOpen) {
  if (!std::filesystem::exists(kFixtures)) GTEST_SKIP() << "the source tree is not here";
  const DemoScene scene({96, 54});
  for (const char* name : {"paper-1.model", "cascade-1.model", "fcn-1.model"}) {
    Detector restored = detector({.model = Model::load(kFixtures / name)});
    restored.restore_state(kFixtures / "camera-1.state");
    const Result result = restored.process(bgr(scene.shot(60).frame));
    EXPECT_FALSE(result.restarted);
    EXPECT_GT(overlap(mask_of(result), scene.shot(60).labels), 0.7) << name;
  }
}

// Its weights are too many to keep, so the fixture is the header of a real file.
TEST(ModelFile, AConvnetOfFormatVersion1StillOpens) {
  if (!std::filesystem::exists(kFixtures)) GTEST_SKIP() << "the source tree is not here";
  const auto header = nlohmann::json::parse(read_file(kFixtures / "convnet-1.json"));
  constexpr std::size_t kWeights = 151 * 20 + 501 * 60 + 1501 * 500 + 501 * 500 + 501 * 3;
  ArchiveKind first = kModelFile;
  first.version = 1;
  EXPECT_EQ(model_header(decode_model(pack_archive(first, header, std::string(4 * kWeights, '\0')), "m")), header);
}

TEST_P(SavedFiles, ADamagedOrForeignStateIsRefusedAndTheOldOneStays) {
  Detector used = detector();
  const cv::Mat frame = random_image({40, 30}, CV_8UC3, 1);
  EXPECT_THAT([&] { used.save_state(folder / "state"); }, throws_with<ArgumentError>("no background"));
  used.process(bgr(frame));
  used.save_state(folder / "state");
  const std::string good = read_file(folder / "state");
  std::string flipped = good;
  flipped[good.size() / 2] ^= 1;
  for (const auto& [bytes, cause] : {std::pair(flipped, "checksum"),
                                     {good.substr(0, 999), "damaged"},
                                     {"", "not a shadowcut state"},
                                     {encode_model(Model().data()), "not a shadowcut state"}}) {
    std::ofstream(folder / "bad", std::ios::binary) << bytes;
    EXPECT_THAT([&] { used.restore_state(folder / "bad"); }, throws_with<FileError>(cause));
  }
  EXPECT_THAT([&] { used.restore_state(folder / "absent"); }, throws_with<FileError>("No such file"));
  EXPECT_THAT([&] { detector({.scale = 2}).restore_state(folder / "state"); }, throws_with<ArgumentError>("scale 1"));
  EXPECT_EQ(differing(mat_of(used.background().view()), frame), 0);
}

TEST(ModelFile, ComesBackByteForByte) {
  const ScratchFolder folder;
  for (const std::string& name : Model::built_in_names()) {
    Model::open(name).save(folder / "a");
    Model::load(folder / "a").save(folder / "b");
    EXPECT_EQ(read_file(folder / "a"), read_file(folder / "b"));
    EXPECT_EQ(Model::load(folder / "b").method(), name);
  }
}

TEST(ModelFile, AnyChangedByteOrLostEndIsNoticed) {
  const std::string good = encode_model(Model().data());
  for (std::size_t at = 0; at < good.size(); at += 37) {
    std::string bad = good;
    bad[at] ^= 4;
    EXPECT_THROW(decode_model(bad, "m"), FileError);
    EXPECT_THROW(decode_model(good.substr(0, at), "m"), FileError);
  }
}

TEST(ModelFile, NonsenseUnderAValidChecksumIsRefused) {
  const std::string good = encode_model(Model().data());
  const Archive archive = unpack_archive(kModelFile, good, "m");
  for (const auto& [field, value] : {std::pair<std::string, nlohmann::json>("/stages/0/hidden", 2'000'000'000),
                                     {"/stages/1/hidden", 1},
                                     {"/stages/0/inputs", "many"},
                                     {"/method", "magic"},
                                     {"/features/ncc_window", 9},
                                     {"/rules/size_share", -1},
                                     {"/scenes", 3}}) {
    nlohmann::json header = archive.header;
    header[nlohmann::json::json_pointer(field)] = value;
    EXPECT_THROW(decode_model(pack_archive(kModelFile, header, archive.payload), "m"), FileError) << field;
  }
  EXPECT_THROW(decode_model(pack_archive(kModelFile, archive.header, std::string(archive.payload.size(), '\xff')), "m"),
               FileError);
  ArchiveKind later = kModelFile;
  later.version = 99;
  EXPECT_THAT([&] { decode_model(pack_archive(later, archive.header, archive.payload), "m"); },
              throws_with<FileError>("version 99"));
}

}  // namespace
}  // namespace shadowcut
