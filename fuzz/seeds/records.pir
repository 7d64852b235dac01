>P1;a
alpha chain
MKV-LA
AG*
C;Species: none
>P1;b

MK*
