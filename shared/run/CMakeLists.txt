warpsim_part(run PUBLIC warpsim::shared)
