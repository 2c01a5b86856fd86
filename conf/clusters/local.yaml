# Workers on this machine, which listen on loopback alone. --workers sets their number.
kind: local
dashboard: 127.0.0.1:8787
