warpsim_part(lower PUBLIC warpsim::shared)
