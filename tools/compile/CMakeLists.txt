warpsim_part(compile PUBLIC warpsim::shared)
