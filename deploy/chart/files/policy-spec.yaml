# Written by `npm run render`.
type: object
properties:
  overrides:
    description: Other behaviour for some writes. Later entries win.
    type: array
    items:
      type: object
      properties:
        groups:
          description: API groups; "" is the core group.
          minItems: 1
          type: array
          items:
            type: string
        kinds:
          description: Kinds, such as Machine.
          minItems: 1
          type: array
          items:
            type: string
        namespaces:
          description: Namespaces of the object.
          minItems: 1
          type: array
          items:
            type: string
        names:
          description: Names of the object.
          minItems: 1
          type: array
          items:
            type: string
        users:
          description: User names, such as system:serviceaccount:NAMESPACE:NAME.
          minItems: 1
          type: array
          items:
            type: string
        mode:
          description: dry-run logs, enforce denies errors, repair puts lost values back.
          type: string
          enum:
            - dry-run
            - enforce
            - repair
        blockAt:
          description: "Where the loss rules act: on what must stay, on all errors, or on warnings too."
          type: string
          enum:
            - protected
            - error
            - warning
        rules:
          description: What to do about each rule, in place of what the mode would do.
          type: object
          properties:
            spec-clobber:
              type: string
              enum:
                - "off"
                - log
                - warn
                - deny
                - repair
            status-drop:
              type: string
              enum:
                - "off"
                - log
                - warn
                - deny
                - repair
            metadata-clobber:
              type: string
              enum:
                - "off"
                - log
                - warn
                - deny
                - repair
            timestamp-only:
              type: string
              enum:
                - "off"
                - log
                - warn
                - deny
                - repair
            status-discarded:
              type: string
              enum:
                - "off"
                - log
                - warn
            status-rollback:
              type: string
              enum:
                - "off"
                - log
                - warn
            stale-write:
              type: string
              enum:
                - "off"
                - log
                - warn
            conflict-burst:
              type: string
              enum:
                - "off"
                - log
                - warn
            write-loop:
              type: string
              enum:
                - "off"
                - log
                - warn
            field-fight:
              type: string
              enum:
                - "off"
                - log
                - warn
            written-back:
              type: string
              enum:
                - "off"
                - log
                - warn
          x-kubernetes-preserve-unknown-fields: true
      x-kubernetes-preserve-unknown-fields: true
  allow:
    description: Writes that look wrong and are meant.
    type: array
    items:
      type: object
      properties:
        groups:
          description: API groups; "" is the core group.
          minItems: 1
          type: array
          items:
            type: string
        kinds:
          description: Kinds, such as Machine.
          minItems: 1
          type: array
          items:
            type: string
        namespaces:
          description: Namespaces of the object.
          minItems: 1
          type: array
          items:
            type: string
        names:
          description: Names of the object.
          minItems: 1
          type: array
          items:
            type: string
        users:
          description: User names, such as system:serviceaccount:NAMESPACE:NAME.
          minItems: 1
          type: array
          items:
            type: string
        managers:
          description: Field managers of the writer.
          minItems: 1
          type: array
          items:
            type: string
        rules:
          description: "The rules to silence. Default: the three loss rules."
          minItems: 1
          type: array
          items:
            type: string
            enum:
              - spec-clobber
              - status-drop
              - metadata-clobber
              - timestamp-only
              - status-discarded
              - status-rollback
              - stale-write
              - conflict-burst
              - write-loop
              - field-fight
              - written-back
        paths:
          minItems: 1
          type: array
          items:
            type: string
          description: Paths as findings print them. * and ? match within a step, ** any depth.
        reason:
          description: Why this is healthy, for the next reader.
          type: string
      x-kubernetes-preserve-unknown-fields: true
  protect:
    description: Paths whose loss is an error whoever owns them.
    type: array
    items:
      type: object
      properties:
        groups:
          description: API groups; "" is the core group.
          minItems: 1
          type: array
          items:
            type: string
        kinds:
          description: Kinds, such as Machine.
          minItems: 1
          type: array
          items:
            type: string
        namespaces:
          description: Namespaces of the object.
          minItems: 1
          type: array
          items:
            type: string
        names:
          description: Names of the object.
          minItems: 1
          type: array
          items:
            type: string
        users:
          description: User names, such as system:serviceaccount:NAMESPACE:NAME.
          minItems: 1
          type: array
          items:
            type: string
        paths:
          minItems: 1
          type: array
          items:
            type: string
          description: Paths as findings print them. * and ? match within a step, ** any depth.
        except:
          description: Who may remove these paths. A match in either list is enough.
          type: object
          properties:
            users:
              description: User names, such as system:serviceaccount:NAMESPACE:NAME.
              minItems: 1
              type: array
              items:
                type: string
            managers:
              description: Field managers.
              minItems: 1
              type: array
              items:
                type: string
          x-kubernetes-preserve-unknown-fields: true
      required:
        - paths
      x-kubernetes-preserve-unknown-fields: true
  reason:
    description: Why, for the next reader.
    type: string
  expires:
    description: From this time on it has no effect.
    type: string
    format: date-time
x-kubernetes-preserve-unknown-fields: true
