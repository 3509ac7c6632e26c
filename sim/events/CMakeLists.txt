warpsim_part(events PUBLIC warpsim::shared warpsim::isa)
