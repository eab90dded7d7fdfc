#pragma once

#include "host/files/archive.hpp"
#include "host/models/model_data.hpp"

namespace shadowcut {

inline constexpr ArchiveKind kModelFile{"SHCMODEL", "model", 1, std::size_t{256} << 20};

nlohmann::json model_header(const ModelData& model);

}  // namespace shadowcut
