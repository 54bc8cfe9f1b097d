package functions

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/scorerank/scorerank/events"
)

const (
	schemaPrefix    = "#/components/schemas/"
	keyScheme       = "key"
	tokenScheme     = "player"
	searchOperation = "searchCollection"
	// maxConfigBody is for every body but events and push deliveries.
	maxConfigBody = 1 << 20
)

// sharedParameters describes the parameters that mean the same on every route.
var sharedParameters = map[string]struct{ description, example string }{
	"board":      {"The board's name.", "arena"},
	"collection": {"The collection's name.", "guilds"},
	"player":     {"The player's id: any text.", "p1"},
	"period":     {"An id such as 2026-W52, a kind such as weekly for the current one, or weekly/previous. By default, the board's first.", "all"},
	"segment":    {"An attribute and its value. By default, everyone.", "country:USA"},
	"teams":      {"In place of segment: a segment whose values are ranked as teams. A player is then such a value.", "clan"},
	"cursor":     {description: "The next or prev of an earlier answer to the same query."},
	"limit":      {description: "The most results to return."},
}

var errorDescriptions = map[int]string{
	http.StatusBadRequest:            "The request is malformed. The detail names the cause.",
	http.StatusUnauthorized:          "The key or token is missing or not accepted.",
	http.StatusForbidden:             "The caller may not do this.",
	http.StatusNotFound:              "What the request names does not exist.",
	http.StatusConflict:              "What is stored does not allow this.",
	http.StatusPreconditionFailed:    "The config is not as If-Match or If-None-Match requires. Read it again.",
	http.StatusRequestEntityTooLarge: "The body is over a limit.",
	http.StatusUnsupportedMediaType:  "The body's type or encoding is not supported.",
	http.StatusUnprocessableEntity:   "Every event was rejected. The body lists the reasons.",
	http.StatusTooManyRequests:       "The server is busy, or a player has sent too much. Try again after Retry-After.",
	http.StatusServiceUnavailable:    "The store or Pub/Sub is unavailable. Try again after Retry-After.",
}

// decimal stands for events.Number in the document.
type decimal struct{}

func (decimal) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeNumber, Format: "decimal"}
}

func newAPI(s *Server) huma.API {
	schemas := huma.NewMapRegistry(schemaPrefix, schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[events.Number](), reflect.TypeFor[decimal]())
	return huma.NewAPI(huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{
				Title: "scorerank", Version: s.options.Version,
				License: &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"},
				Description: "Exact live leaderboards and search from CloudEvents. Scores are exact decimals, and may have more " +
					"digits than a double holds: they are answered as JSON numbers, and may be sent as numbers or strings. " +
					"On a scientific board, a score too long to write out is answered as a string, such as \"1.5e300\".",
			},
			Components: &huma.Components{
				Schemas: schemas,
				SecuritySchemes: map[string]*huma.SecurityScheme{keyScheme: {
					Type: "http", Scheme: "bearer", Description: "An admin, publish or read key. A server without keys needs none.",
				}, tokenScheme: {
					Type: "http", Scheme: "bearer", BearerFormat: "JWT", Description: "A player's token. Its sub is the player's id.",
				}},
			},
		},
		Formats:      map[string]huma.Format{mediaJSON: jsonFormat, "json": jsonFormat},
		Transformers: []huma.Transformer{rewordValidation},
	}, adapter{s})
}

// schemaName keeps apart types of one name, such as the Counter event and a Counter's value.
func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch path.Base(t.PkgPath()) {
	case "events":
		return name + "Data"
	case "indexing":
		return "Collection" + name
	}
	return name
}

func (to routes) schema(t reflect.Type) *huma.Schema {
	return to.api.OpenAPI().Components.Schemas.Schema(t, true, "")
}

func jsonResponse(description string, schema *huma.Schema) *huma.Response {
	return &huma.Response{Description: description, Content: map[string]*huma.MediaType{mediaJSON: {Schema: schema}}}
}

func noContent(description string) map[string]*huma.Response {
	return map[string]*huma.Response{"204": {Description: description}}
}

func streams(media, description string, schema *huma.Schema) map[string]*huma.Response {
	return map[string]*huma.Response{"200": {Description: description, Content: map[string]*huma.MediaType{media: {Schema: schema}}}}
}

// operation is a route in huma's terms.
func (to routes) operation(rt *route) huma.Operation {
	op := huma.Operation{
		Method: rt.method, Path: rt.path, OperationID: rt.id, Tags: []string{rt.tag},
		Summary: rt.summary, Description: rt.description,
		RequestBody: rt.body, MaxBodyBytes: maxConfigBody, SkipValidateBody: rt.ownValidation,
		Responses: maps.Clone(rt.responses),
		Security:  []map[string][]string{{}},
		Metadata:  map[string]any{routeKey: rt},
	}
	op.DefaultStatus, _ = strconv.Atoi(slices.Min(slices.Collect(maps.Keys(rt.responses))))
	failures := slices.Clone(rt.errors)
	if rt.needs != anyone {
		op.Security = []map[string][]string{{keyScheme: {}}}
		op.Description = strings.TrimSpace(op.Description + " It needs " + rt.needs.holder() + ".")
		failures = append(failures, http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusServiceUnavailable)
	}
	if terms := rt.opening(); terms != 0 {
		op.Security = append(op.Security, map[string][]string{tokenScheme: {}})
		if !terms.needsToken() {
			op.Security = append(op.Security, map[string][]string{})
		}
		op.Description += terms.description()
		failures = append(failures, http.StatusTooManyRequests)
	}
	if strings.Contains(rt.path, "{") || rt.tag == playersTag {
		failures = append(failures, http.StatusNotFound)
	}
	if rt.versioned {
		failures = append(failures, describeVersions(&op)...)
	}
	if rt.cached {
		op.Responses["304"] = &huma.Response{Description: "The answer still has the ETag that If-None-Match names."}
	}
	content := map[string]*huma.MediaType{mediaProblem: {Schema: to.schema(reflect.TypeFor[problem]())}}
	for _, status := range failures {
		op.Responses[strconv.Itoa(status)] = &huma.Response{Description: errorDescriptions[status], Content: content}
	}
	op.Responses["default"] = &huma.Response{Description: "Another error.", Content: content}
	return op
}

// addOpenAPI comes after every other route, as it finishes their document.
func addOpenAPI(to routes) {
	document := to.api.OpenAPI()
	encoded := sync.OnceValues(func() ([]byte, error) { return json.Marshal(document) })
	handleRaw(to, route{
		method: http.MethodGet, path: "/openapi.json", id: "getOpenAPI", tag: operationsTag, needs: anyone, cached: true, openQuery: true,
		summary: "Read this document", responses: streams(mediaJSON, "OpenAPI 3.1.", &huma.Schema{Type: huma.TypeObject}),
	}, func(c *call, _ *noInput) error {
		text, err := encoded()
		if err == nil {
			c.send(text)
		}
		return err
	})

	for _, item := range document.Paths {
		for _, op := range []*huma.Operation{item.Get, item.Put, item.Post, item.Delete} {
			if op != nil {
				describeParameters(op)
			}
		}
	}
	schemas := document.Components.Schemas.Map()
	delete(schemas, "ErrorModel") // huma's own errors are answered as problems.
	delete(schemas, "ErrorDetail")
	for name, schema := range schemas {
		refine(schema, name == "BoardConfig" || name == "Tier" || strings.HasSuffix(name, "Data") || strings.HasPrefix(name, "Collection"))
	}
}

func describeParameters(op *huma.Operation) {
	for _, parameter := range op.Parameters {
		shared := sharedParameters[parameter.Name]
		if parameter.Description == "" && shared.example != "" {
			parameter.Example = shared.example
		}
		parameter.Description = cmp.Or(parameter.Description, shared.description)
		parameter.Schema.Nullable = false
	}
	if op.OperationID == searchOperation {
		text := &huma.Schema{Type: huma.TypeString}
		op.Parameters = append(slices.Clip(op.Parameters), &huma.Param{
			Name: "filters", In: "query", Style: "form", Explode: new(true),
			Description: "Each filter is a parameter of its own, FIELD.OPERATOR=VALUE. Filters are ANDed. Repeat in for each of its values.",
			Example:     map[string]string{"title.contains": "potter", "year.gte": "1990"},
			Schema: &huma.Schema{Type: huma.TypeObject, AdditionalProperties: &huma.Schema{
				OneOf: []*huma.Schema{text, {Type: huma.TypeArray, Items: text}},
			}},
		})
	}
}

// refine says that lists are never null, and that a decimal which is sent may be a string.
func refine(schema *huma.Schema, input bool) {
	if schema == nil {
		return
	}
	if schema.Type == huma.TypeArray {
		schema.Nullable = false
	}
	if input && schema.Format == "decimal" {
		*schema = huma.Schema{Description: schema.Description, OneOf: []*huma.Schema{
			{Type: huma.TypeNumber, Format: "decimal"}, {Type: huma.TypeString, Examples: []any{"71.499"}},
		}}
	}
	refine(schema.Items, input)
	if values, ok := schema.AdditionalProperties.(*huma.Schema); ok {
		refine(values, input)
	}
	for _, property := range schema.Properties {
		refine(property, input)
	}
}
