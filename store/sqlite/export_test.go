package sqlite

var (
	DataSource = dataSource
	Dialect    = dialect
)
