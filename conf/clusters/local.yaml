# Workers on this machine, which admit only this command. --workers sets their number.
kind: local
dashboard: 127.0.0.1:8787
