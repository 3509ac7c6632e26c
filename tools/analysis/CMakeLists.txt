warpsim_part(analysis PUBLIC warpsim::shared)
