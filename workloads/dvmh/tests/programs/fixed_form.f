C     Fixed form, in the ways that old programs are typed.
      PROGRAM OLD
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      INCLUDE 'fixed_form.inc'
      DIMENSION LP(2)
CDVM$ PROCESSORS P(NUMBER_OF_PROCESSORS())
CDVM$ TASK JOB(2)
      NUMBER_OF_PROCESSORS() = 1
      DATA LP /1, 1/
      IF (NUMBER_OF_PROCESSORS() .LT. 1) STOP 3
      SCALE = 2.5D - 1
cdvm$ region
*DVM$ PARALLEL (J, I)
*DVM$*   ON A(I, J),
C        A comment may stand between the lines.
!DVM$>   NEW (S)
      DO 10 J = 1, N                                                    OLD00010
      DO 10, I = 1, N
        S = SC ALE * I
        IF (I - J) 5, 6, 5
    5   S = -S
    6   B(I, J) = 0
   10 A(I, J) = S +
     &          HALF(DBLE(J))
cdvm$ end region
!!DVM$ This is no directive.
CDVM$ MAP JOB(1) ONTO P(LP(1) : LP(2))
CDVM$ TASK_REGION JOB
CDVM$	PARALLEL (K) ON JOB(K)
	DO 30 K = 1, 2
CDVM$ PARALLEL (J) ON B(*, J), SHADOW_RENEW (A)
	DO 20 J = 2, N - 1
	DO 20 I = 1, N
	  IF (I .EQ. 3) GO TO 20
	  B(I, J) = B(I, J) + A(I, J - 1)
	1   * A(I, J + 1)
20	CONTINUE
30	CONTINUE
CDVM$ END TASK_REGION
      CALL SHOW
      WRITE (*, 40) B(2, 2); PRINT *, 'a string that runs on
     +to the next line; ! still'
   40 FORMAT (7H IT'S !, F9.4)
      END

      DOUBLE PRECISION FUNCTION HALF(X)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      INCLUDE 'fixed_form.inc'
      HALF = X / 2
      END

      SUBROUTINE SHOW
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      INCLUDE 'fixed_form.inc'
      IF (B(1, 1) .GT. 0) GO TO 9
      PRINT '(7F9.4)', B
    9 END
