warpsim_part(isa PUBLIC warpsim::shared)
