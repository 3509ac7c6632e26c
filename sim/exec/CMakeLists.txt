warpsim_part(exec PUBLIC warpsim::shared)
