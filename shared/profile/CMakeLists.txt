warpsim_part(profile
  SOURCES
    detail.cpp
    estimate.cpp
    formula.cpp
    json.cpp
    json_detail.cpp
    metrics.cpp
    profile.cpp
    read.cpp
  PUBLIC warpsim::shared warpsim::gpu nlohmann_json::nlohmann_json)
