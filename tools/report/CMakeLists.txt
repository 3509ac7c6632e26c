warpsim_part(report PUBLIC warpsim::shared)
