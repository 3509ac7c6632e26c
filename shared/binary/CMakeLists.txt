warpsim_part(binary PUBLIC warpsim::shared)
