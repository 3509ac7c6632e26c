warpsim_part(device PUBLIC warpsim::shared)
