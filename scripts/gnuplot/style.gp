# For a paper, change the terminal and the output: pdfcairo and pngcairo take the same commands.
set encoding utf8
set terminal svg size width,height dynamic noenhanced font "sans-serif,11" background "white" rounded
set output name.".svg"

# Places on the page are in pixels from its top left corner.
X(pixels) = real(pixels) / width
Y(pixels) = 1 - real(pixels) / height

ink = "#1c2430"
faint = "#566070"
alarm = "#b3261e"

set key Left reverse samplen 2.4 font ",11" textcolor rgb ink
set border 1 linecolor rgb "#8a93a0"
set tics nomirror out scale 0.4 textcolor rgb faint
set ytics scale 0 offset 0.4,0
set xtics offset 0,0.25
set grid xtics ytics back linetype 1 linecolor rgb "#e4e7eb"
set clip two
set style fill solid noborder
set pointintervalbox 0

# One row, for what is plotted at a single place.
$one << END
0
END
