# Written by benchmarks/reuse.py. docs/strategies.md says what each sign means.
line:
  age: -0.32
  agent: -1.16
  base: -6.13
  command: -1.17
  earlier task: -0.88
  file idle: -0.36
  file is prose: -0.91
  file named since: 0.63
  file written since: -0.48
  names said: 0.46
  nothing written yet: 0.62
  read: 1.69
  sentence: -1.18
  task begins: 0.8
  user: 1.48
  written: 1.27
name:
  age: -0.67
  base: -3.44
  messages: 0.42
  said: 0.76
