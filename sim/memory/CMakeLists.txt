warpsim_part(memory PUBLIC warpsim::shared)
