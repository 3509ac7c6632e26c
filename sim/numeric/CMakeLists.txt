warpsim_part(numeric PUBLIC warpsim::shared)
