warpsim_part(ptx PUBLIC warpsim::shared)
