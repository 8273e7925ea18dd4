# Its owner takes three quarters of it for 200 s in every 600.
0 1
400 0.25
PERIODICITY 600
