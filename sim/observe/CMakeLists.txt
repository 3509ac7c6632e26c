warpsim_part(observe PUBLIC warpsim::shared)
