warpsim_part(profile PUBLIC warpsim::shared)
