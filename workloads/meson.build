# What is compiled against <gclab/gc.h>, once for each collector; and what that code links with.
workload_sources = []
workload_deps = []

subdir('containers')
subdir('io')
subdir('synthetic')
subdir('trace')
subdir('replay')
subdir('capture')
subdir('recorder')
subdir('traces')
subdir('scheme')
