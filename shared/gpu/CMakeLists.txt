warpsim_part(gpu PUBLIC warpsim::shared)
