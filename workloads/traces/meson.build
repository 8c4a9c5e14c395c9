# NAME.txt is the line that `gclab list` shows. scripts/capture-traces makes NAME.trace.
shipped_traces = []
foreach name : ['python3', 'jq', 'xmllint', 'sqlite3', 'lua', 'clang', 'redis']
  shipped_traces += files(name + '.trace')
  install_data(name + '.trace', name + '.txt', install_dir: data_dir / 'traces')
endforeach
