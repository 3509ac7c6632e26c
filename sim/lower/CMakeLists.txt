warpsim_part(lower PUBLIC warpsim::isa warpsim::ptx)
