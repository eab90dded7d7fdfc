# Writes a source file that holds the built-in models. Run with -P, and with FOLDER, NAMES and OUTPUT set.
set(entries "")
foreach(name IN LISTS NAMES)
  file(READ ${FOLDER}/${name}.model bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "{\"${name}\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"host/models/model_data.hpp\"
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
using namespace std::literals;
std::vector<shadowcut::BuiltInModel> shadowcut::built_in_models() { return {${entries}}; }
")
