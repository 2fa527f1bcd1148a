package duckdb

import (
	"runtime/cgo"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/prism/prism/catalog"
)

// registerFunction gives DuckDB a scalar function, whose body is an exported one of this package.
// One whose last parameter is TypeAny takes any number of those, NULLs too, and is called for every row.
func registerFunction(c *conn, name string, body unsafe.Pointer, result duck.Type, parameters ...duck.Type) error {
	f := duck.CreateScalarFunction()
	defer duck.DestroyScalarFunction(&f)
	duck.ScalarFunctionSetName(f, name)
	for _, t := range parameters {
		parameter := duck.CreateLogicalType(t)
		if t == duck.TypeAny {
			duck.ScalarFunctionSetVarargs(f, parameter)
			duck.ScalarFunctionSetSpecialHandling(f)
			duck.ScalarFunctionSetVolatile(f)
		} else {
			duck.ScalarFunctionAddParameter(f, parameter)
		}
		duck.DestroyLogicalType(&parameter)
	}
	returned := duck.CreateLogicalType(result)
	defer duck.DestroyLogicalType(&returned)
	duck.ScalarFunctionSetReturnType(f, returned)
	duck.ScalarFunctionSetFunction(f, body)
	if duck.RegisterScalarFunction(c.handle, f) == duck.StateError {
		return catalog.StoreFailed.Errorf("cannot register %s with DuckDB", name)
	}
	return nil
}

// lentArgument returns the value whose handle is a function's first argument. The call must have a row.
func lentArgument[T any](arguments duck.DataChunk) *T {
	return unbox[T](cgo.Handle(values[int64](duck.DataChunkGetVector(arguments, 0), 1)[0]))
}
