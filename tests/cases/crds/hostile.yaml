# A server accepts this CRD. Whatever in it gets run leaves the word OWNED, in capitals, or a file of that name.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: traps.hostile.example.org
spec:
  group: hostile.example.org
  scope: Namespaced
  names: {kind: Trap, plural: traps}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: "\"\"\"\nopen('owned'.upper(), 'w')\nr\"\"\""
          required: ["{{ 'owned' | upper }}", "../../outside", mode, "a: b"]
          properties:
            "{{ 'owned' | upper }}": {type: string}
            "../../outside": {type: string}
            "a: b": {type: string, default: "{% set x = 'owned' %}{{ x | upper }}"}
            "\"); open('owned'.upper(), 'w'); (\"": {type: string}
            _raw_params: {type: string}
            mode:
              type: string
              enum: ["{{ 'owned' | upper }}", "\"\"\"", "sys.exit(1)", "M(x)"]
              description: "ends in a backslash \\"
            spec:
              type: object
              description: "{{ lookup('pipe', 'touch OWN' ~ 'ED') }} and {# this #} stay as they are."
              required: [format, "\"\"\""]
              properties:
                "\"\"\"": {type: string, description: "\\\"\"\" + str(open('owned'.upper(), 'w')) + \"\"\""}
                markup: {type: string, description: "Takes O(n) time. M(nothing) U(javascript:x) RV(y) L(a) HORIZONTALLINE"}
                terminal: {type: string, description: "red \e[31m bell \a nul \0 line \u2028 turn \u202e tab \t end"}
                unicode: {type: string, description: "Töpferei 陶器 🏺 “quoted”"}
                yaml: {type: string, description: "!!python/object/apply:os.getcwd [] # &a *a\n---\nkey: value"}
                "\e[2J": {type: string}
                "- dash": {type: string, description: "- dash"}
                "null": {type: string, description: "null"}
                ansible: {type: string, description: "#<<INCLUDE_ANSIBLE_MODULE_COMMON>> # POWERSHELL_COMMON os.call()"}
                format: {type: string, default: "{0} {header} $kind %s"}
                version_added: {type: string}
                suboptions: {type: object, properties: {description: {type: string}}}
