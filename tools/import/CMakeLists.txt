warpsim_part(import PUBLIC warpsim::profile)
