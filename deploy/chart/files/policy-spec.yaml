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
            maxLength: 4096
            nullable: true
          nullable: true
        kinds:
          description: Kinds, such as Machine.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        namespaces:
          description: Namespaces of the object.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        names:
          description: Names of the object.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        users:
          description: User names, such as system:serviceaccount:NAMESPACE:NAME.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        mode:
          description: dry-run logs, enforce denies errors, repair puts lost values back.
          type: string
          enum:
            - dry-run
            - enforce
            - repair
          nullable: true
        blockAt:
          description: "Where the loss rules act: on what must stay, on all errors, or on warnings too."
          type: string
          enum:
            - protected
            - error
            - warning
          nullable: true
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
              nullable: true
            status-drop:
              type: string
              enum:
                - "off"
                - log
                - warn
                - deny
                - repair
              nullable: true
            metadata-clobber:
              type: string
              enum:
                - "off"
                - log
                - warn
                - deny
                - repair
              nullable: true
            overwrite:
              type: string
              enum:
                - "off"
                - log
                - warn
                - deny
                - repair
              nullable: true
            deletion:
              type: string
              enum:
                - "off"
                - log
                - warn
                - deny
                - repair
              nullable: true
            timestamp-only:
              type: string
              enum:
                - "off"
                - log
                - warn
                - deny
                - repair
              nullable: true
            recreate:
              type: string
              enum:
                - "off"
                - log
                - warn
              nullable: true
            status-discarded:
              type: string
              enum:
                - "off"
                - log
                - warn
              nullable: true
            status-rollback:
              type: string
              enum:
                - "off"
                - log
                - warn
              nullable: true
            stale-write:
              type: string
              enum:
                - "off"
                - log
                - warn
              nullable: true
            conflict-burst:
              type: string
              enum:
                - "off"
                - log
                - warn
              nullable: true
            write-loop:
              type: string
              enum:
                - "off"
                - log
                - warn
              nullable: true
            field-fight:
              type: string
              enum:
                - "off"
                - log
                - warn
              nullable: true
            written-back:
              type: string
              enum:
                - "off"
                - log
                - warn
              nullable: true
          nullable: true
          x-kubernetes-preserve-unknown-fields: true
      nullable: true
      x-kubernetes-preserve-unknown-fields: true
    nullable: true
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
            maxLength: 4096
            nullable: true
          nullable: true
        kinds:
          description: Kinds, such as Machine.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        namespaces:
          description: Namespaces of the object.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        names:
          description: Names of the object.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        users:
          description: User names, such as system:serviceaccount:NAMESPACE:NAME.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        managers:
          description: Field managers of the writer.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        rules:
          description: "The rules to silence. Default: the three rules for removals."
          minItems: 1
          type: array
          items:
            type: string
            enum:
              - spec-clobber
              - status-drop
              - metadata-clobber
              - overwrite
              - deletion
              - timestamp-only
              - recreate
              - status-discarded
              - status-rollback
              - stale-write
              - conflict-burst
              - write-loop
              - field-fight
              - written-back
            nullable: true
          nullable: true
        paths:
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          description: Paths as findings print them. * and ? match within a step, ** any depth.
          nullable: true
        reason:
          description: Why this is healthy, for the next reader.
          type: string
          nullable: true
      nullable: true
      x-kubernetes-preserve-unknown-fields: true
    nullable: true
  protect:
    description: What may not be removed, overwritten or deleted.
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
            maxLength: 4096
            nullable: true
          nullable: true
        kinds:
          description: Kinds, such as Machine.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        namespaces:
          description: Namespaces of the object.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        names:
          description: Names of the object.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        users:
          description: User names, such as system:serviceaccount:NAMESPACE:NAME.
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          nullable: true
        paths:
          minItems: 1
          type: array
          items:
            type: string
            maxLength: 4096
            nullable: true
          description: Paths as findings print them. * and ? match within a step, ** any depth.
          nullable: true
        against:
          description: "What it stops. Default: removal."
          minItems: 1
          type: array
          items:
            type: string
            enum:
              - removal
              - overwrite
              - deletion
            nullable: true
          nullable: true
        except:
          description: Who may do it all the same. A match in either list is enough.
          type: object
          properties:
            users:
              description: User names, such as system:serviceaccount:NAMESPACE:NAME.
              minItems: 1
              type: array
              items:
                type: string
                maxLength: 4096
                nullable: true
              nullable: true
            managers:
              description: Field managers.
              minItems: 1
              type: array
              items:
                type: string
                maxLength: 4096
                nullable: true
              nullable: true
          nullable: true
          x-kubernetes-preserve-unknown-fields: true
      nullable: true
      x-kubernetes-preserve-unknown-fields: true
    nullable: true
  reason:
    description: Why, for the next reader.
    type: string
    nullable: true
  expires:
    description: From this time on it has no effect.
    type: string
    format: date-time
    nullable: true
nullable: true
x-kubernetes-preserve-unknown-fields: true
