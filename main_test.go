package main

import (
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the golden files; read the diff before committing it")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"strata": main}) }

// TestScripts runs testdata/scripts, where $DATA is the testdata folder.
func TestScripts(t *testing.T) {
	data, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts", UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("DATA", data)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"damage": damage, "exits": exits},
	})
}

// damage FROM TO flip|cut OFFSET copies a file with a byte inverted, or cut short.
func damage(ts *testscript.TestScript, _ bool, args []string) {
	data := []byte(ts.ReadFile(args[0]))
	offset, err := strconv.Atoi(args[3])
	ts.Check(err)
	if args[2] == "cut" {
		data = data[:offset]
	} else {
		data[offset] ^= 0xff
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), data, 0o600))
}

// exits STATUS COMMAND... runs a command that must fail with exactly that status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
}
