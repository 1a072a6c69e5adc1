# A generic loss policy, as a platform team would write one for OPA: deny a write that removes a value from
# spec or status, and warn about one that only moves managedFields times. It knows nothing of ownership.
package system

stored := input.request.oldObject

incoming := input.request.object

# Rego cannot recurse, so equal subtrees are skipped for three levels, and the rest is walked.
narrowed(places) := {child |
	some place in places
	some key, value in object.get(stored, place, null)
	child := array.concat(place, [key])
	value != object.get(incoming, child, null)
}

present(places) := {place | some place in places; object.get(incoming, place, null) != null}

halves := {[half] | some half in {"spec", "status"}; stored[half] != object.get(incoming, half, null)}

second := narrowed(present(halves))

third := narrowed(present(second))

deeper contains place if {
	some parent in present(third)
	walk(object.get(stored, parent, null), [rest, _])
	place := array.concat(parent, rest)
}

differing := union({halves, second, third, deeper})

lost := differing - present(differing)

untimed(resource) := {object.remove(entry, {"time"}) | some entry in resource.metadata.managedFields}

default answer := {"allowed": true}

answer := {"allowed": false, "status": {"code": 403, "message": sprintf("removes %v", [lost])}} if {
	count(lost) > 0
} else := {"allowed": true, "warnings": ["only times change"]} if {
	count(halves) == 0
	stored.metadata != incoming.metadata
	object.remove(stored.metadata, {"managedFields"}) == object.remove(incoming.metadata, {"managedFields"})
	untimed(stored) == untimed(incoming)
}

main := {"apiVersion": input.apiVersion, "kind": input.kind, "response": object.union({"uid": input.request.uid}, answer)}
