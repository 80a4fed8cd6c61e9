apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  greeting: {{ .Values.greeting | quote }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  # It is drawn anew in every render, and still a repeat is no upgrade.
  session-key: {{ randAlphaNum 24 | quote }}
