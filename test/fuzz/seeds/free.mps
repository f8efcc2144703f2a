NAME free
OBJSENSE
 MAX
ROWS
 N gain
 L cap
 G need
 E mix
COLUMNS
 m 'MARKER' 'INTORG'
 x gain 1 cap 1
 m 'MARKER' 'INTEND'
 y gain 2 need 1
 y mix 1
 z mix -1
RHS
 b cap 4 gain 1
RANGES
 r mix -2
BOUNDS
 UP s y 3
 MI s z
 BV s x
 FR s z
ENDATA
