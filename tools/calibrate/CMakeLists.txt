warpsim_part(calibrate
  SOURCES derive.cpp probes.cpp
  PUBLIC warpsim::gpu warpsim::profile
  PRIVATE fmt::fmt)

warpsim_embed(warpsim_calibrate probes.inc * UNDER probes)
