! The first loop's lanes step across the array's order, and the second's along it.
program columns
  implicit none
  integer, parameter :: n = 64
  real :: a(n, n), total
  integer :: i, j

  total = 0
  !$acc data create(a)
  !$acc parallel loop gang &
  !$acc& num_gangs(8)
  do i = 1, n
    !$acc loop vector
    do j = 1, n
      a(i, j) = i
    end do
  end do
  !$acc parallel loop gang num_gangs(8) reduction(+:total)
  do j = 1, n
    !$acc loop vector reduction(+:total)
    do i = 1, n
      total = total + a(i, j)
    end do
  end do
  !$acc end data
  print '(a, i0)', 'total ', nint(total)
end program
