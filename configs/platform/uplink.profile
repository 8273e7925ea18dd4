# Down for a minute.
900 0
960 1
