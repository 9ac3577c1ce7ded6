import json

import pytest
import yaml

PET = {"$ref": "#/components/schemas/Pet"}
ID = {"name": "id", "in": "path", "schema": {"type": "integer"}}


def document(url):
    listing = [{"$ref": "#/components/parameters/Limit"}, {"name": "X-Shop", "in": "header", "schema": {}}]
    named = {"required": ["name", "id"], "properties": {"name": {"type": "string"}, "id": {"readOnly": True}}}
    return {
        "openapi": "3.0.3",
        "servers": [{"url": url + "/{version}", "variables": {"version": {"default": "v2"}}}],
        "paths": {
            "/pets": {
                "get": {"operationId": "listPets", "summary": "The pets.", "parameters": listing},
                "post": {"operationId": "addPet", "requestBody": {"content": {"application/json": {"schema": PET}}}},
                "put": {"operationId": "upload", "requestBody": {"content": {"image/png": {}}}},
                "patch": {"operationId": "remote", "parameters": [{"$ref": f"{url}/other.yaml#/x"}]},
            },
            "/pets/{id}": {"parameters": [ID], "delete": {}},
        },
        "components": {
            "parameters": {"Limit": {"name": "limit", "in": "query", "schema": {"type": "integer", "maximum": 50}}},
            "schemas": {"Pet": {"allOf": [named, {"properties": {"mother": PET}}]}},
        },
    }


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump])
async def test_picked_operations_become_tools(bench, service, secret, dump):
    bench.home.write("pets.txt", dump(document(service.url)).encode("utf-8-sig"))
    operations = ["listPets", "addPet", "DELETE /pets/{id}"]
    keys = {"file": "pets.txt", "operations": operations, "levels": {"addPet": "write"}, "token": "env:PLANTED"}
    assert await bench.declare("openapi", name="shop", **keys) == ""
    levels = {name: tool.level for name, tool in bench.own().items()}
    assert levels == {"shop_listPets": "read", "shop_addPet": "write", "shop_DELETE_pets_id": "sensitive"}
    assert (await bench.call("shop_listPets", limit=51)).error.code == "invalid_arguments"
    await bench.call("shop_listPets", **{"limit": 5, "X-Shop": "north"})
    await bench.approved("shop_addPet", name="Rex", mother={"name": "Ada"})
    await bench.approved("shop_DELETE_pets_id", id=7)
    listed, added, deleted = service.received
    assert (listed.path, listed.headers["X-Shop"], deleted.path) == ("/v2/pets?limit=5", "north", "/v2/pets/7")
    assert json.loads(added.body) == {"name": "Rex", "mother": {"name": "Ada"}}
    assert added.headers["Authorization"] == f"Bearer {secret}"


async def test_an_operation_that_cannot_be_used_costs_only_itself(bench, service):
    bench.home.write("pets.json", json.dumps(document(service.url)))
    operations = ["listPets", "adPet", "upload", "remote"]
    problems = await bench.declare("openapi", name="shop", file="pets.json", operations=operations)
    assert all(told in problems for told in ("It has addPet", "only JSON and forms", "reads only the one file"))
    assert (list(bench.own()), service.received) == (["shop_listPets"], [])


@pytest.mark.parametrize(
    ("content", "told"),
    [("a: [", "neither JSON nor YAML"), ("swagger: '2.0'", "not an OpenAPI 3"), (json.dumps(document("")), "listPets")],
)
async def test_a_changed_file_is_read_again_and_its_fault_named(bench, content, told):
    assert "does not exist" in await bench.declare("openapi", name="shop", file="tools/pets.yaml")
    assert told in await bench.saved("pets.yaml", content)
