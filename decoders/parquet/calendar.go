package parquet

import "strata/internal/table"

// applyCalendar sets up the columns that Spark says it counted in the hybrid Julian calendar.
func (ft *footer) applyCalendar() {
	spark := table.SparkCalendar{Property: ft.property}
	for _, l := range ft.leaves {
		switch isInt96 := l.physical == typeInt96; {
		case isInt96 && spark.HybridInt96(), l.field.Instant && spark.Hybrid():
			l.rebase, l.calendarErr = spark.Rebaser()
		case l.field.Kind == table.Date && spark.Hybrid():
			l.rebase = table.RebaseSeconds
		}
	}
}
