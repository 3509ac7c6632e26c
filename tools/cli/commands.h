// The commands of the warpsim program. Each has a file of its own and a row in commands.cpp. It
// takes the words after its name, and returns the exit status or throws an Error.
#pragma once

#include "tools/cli/option_set.h"

namespace warpsim::cli {

int run_command(Words words);
int check_command(Words words);
int measure_command(Words words);
int compare_command(Words words);
int trace_command(Words words);
int occupancy_command(Words words);
int devices_command(Words words);
int calibrate_command(Words words);
int sweep_command(Words words);
int report_command(Words words);
int metrics_command(Words words);
int learn_command(Words words);
int doctor_command(Words words);

/// Runs the command that the first word names, and reports whatever stops it.
int dispatch(Words words);

}  // namespace warpsim::cli
