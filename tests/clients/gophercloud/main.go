// Takes a stack through its life with gophercloud, and prints what it decoded as one JSON object.
// It signs in with the OS_* variables, and panics at the first reply that does not fit its type.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud"
	"github.com/gophercloud/gophercloud/openstack"
	"github.com/gophercloud/gophercloud/openstack/orchestration/v1/buildinfo"
	"github.com/gophercloud/gophercloud/openstack/orchestration/v1/resourcetypes"
	"github.com/gophercloud/gophercloud/openstack/orchestration/v1/stackevents"
	"github.com/gophercloud/gophercloud/openstack/orchestration/v1/stackresources"
	"github.com/gophercloud/gophercloud/openstack/orchestration/v1/stacks"
	"github.com/gophercloud/gophercloud/openstack/orchestration/v1/stacktemplates"
)

type object = map[string]interface{}

const name = "gopher"

var (
	heat *gophercloud.ServiceClient
	seen = object{}
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func template() *stacks.Template {
	return &stacks.Template{TE: stacks.TE{Bin: must(os.ReadFile(os.Args[1]))}}
}

func parameters(count int) object {
	return object{
		"text": "hello", "count": count, "switch": true, "password": "hush",
		"names": []string{"a", "b"}, "settings": object{"depth": 1},
	}
}

func settled(id string) *stacks.RetrievedStack {
	for {
		stack := must(stacks.Get(heat, name, id).Extract())
		if !strings.HasSuffix(stack.Status, "IN_PROGRESS") {
			return stack
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func readService() {
	seen["build"] = must(buildinfo.Get(heat).Extract())
	schemas := object{}
	described := resourcetypes.ListOpts{WithDescription: true}
	for _, each := range must(resourcetypes.List(heat, described).Extract()) {
		schemas[each.ResourceType] = must(resourcetypes.GetSchema(heat, each.ResourceType).Extract())
	}
	seen["schemas"] = schemas
	names := must(stackresources.ListTypes(heat).AllPages())
	seen["types"] = must(stackresources.ExtractResourceTypes(names))
}

func rehearse() {
	text := stacktemplates.ValidateOpts{Template: string(template().Bin)}
	seen["validated"] = must(stacktemplates.Validate(heat, text).Extract())
	seen["previewed"] = must(stacks.Preview(heat, stacks.PreviewOpts{
		Name: name, Timeout: 7, TemplateOpts: template(), Parameters: parameters(2),
	}).Extract())
}

func readStack(id string) {
	seen["found"] = must(stacks.Find(heat, name).Extract())
	listed := must(stacks.List(heat, stacks.ListOpts{Tags: "go"}).AllPages())
	seen["listed"] = must(stacks.ExtractStacks(listed))
	seen["template"] = json.RawMessage(must(stacktemplates.Get(heat, name, id).Extract()))

	nested := must(stackresources.List(heat, name, id, stackresources.ListOpts{Depth: 2}).AllPages())
	seen["resources"] = must(stackresources.ExtractResources(nested))
	seen["found resources"] = must(stackresources.Find(heat, name).Extract())
	seen["resource"] = must(stackresources.Get(heat, name, id, "note").Extract())
	seen["metadata"] = must(stackresources.Metadata(heat, name, id, "note").Extract())

	inPairs := stackevents.ListOpts{Limit: 2}
	seen["events"] = must(stackevents.ExtractEvents(must(stackevents.List(heat, name, id, inPairs).AllPages())))
	seen["found events"] = must(stackevents.Find(heat, name).Extract())
	ofNote := must(stackevents.ListResourceEvents(heat, name, id, "note", nil).AllPages())
	newest := must(stackevents.ExtractResourceEvents(ofNote))[0]
	seen["event"] = must(stackevents.Get(heat, name, id, "note", newest.ID).Extract())
}

func main() {
	provider := must(openstack.AuthenticatedClient(must(openstack.AuthOptionsFromEnv())))
	heat = must(openstack.NewOrchestrationV1(provider, gophercloud.EndpointOpts{Region: "RegionOne"}))
	readService()
	rehearse()

	id := must(stacks.Create(heat, stacks.CreateOpts{
		Name: name, Timeout: 7, TemplateOpts: template(), Parameters: parameters(2),
		Tags: []string{"go", "strict"},
	}).Extract()).ID
	seen["created"] = settled(id)
	readStack(id)

	whole := stacks.UpdateOpts{TemplateOpts: template(), Parameters: parameters(3)}
	check(stacks.Update(heat, name, id, whole).ExtractErr())
	seen["updated"] = settled(id)
	part := stacks.UpdateOpts{Parameters: object{"switch": false}}
	check(stacks.UpdatePatch(heat, name, id, part).ExtractErr())
	seen["patched"] = settled(id)

	check(stacks.Delete(heat, name, id).ExtractErr())
	seen["deleted"] = settled(id)
	_, err := stacks.Find(heat, name).Extract()
	seen["missing"] = fmt.Sprintf("%T", err)

	check(json.NewEncoder(os.Stdout).Encode(seen))
}
