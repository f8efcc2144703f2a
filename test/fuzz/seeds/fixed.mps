NAME          TWO WORDS
* a comment
ROWS
 N  COST
 L  CAP 1
COLUMNS
    X 1       COST               -1.   CAP 1               1.
    X 2       COST               -2.
              CAP 1               1.
RHS
              CAP 1               4.
BOUNDS
 UP SET       X 2                 3.
ENDATA
