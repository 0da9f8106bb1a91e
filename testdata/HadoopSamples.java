import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.io.RCFile;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.columnar.ColumnarSerDe;
import org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.compress.DefaultCodec;

/** Rewrites a folder's orders.jsonl with Hadoop's and Hive's own writers. make_teaching_samples.py runs it. */
public class HadoopSamples {
  static final String NAMES = "order_id,placed_at,status,city,price,weight_kg,points,gift,tracking,note,items";
  static final String TYPES = "bigint:timestamp:string:string:decimal(9,2):float:int:boolean:string:string:"
      + "array<struct<sku:string,quantity:int>>";
  static final int GROUP_ROWS = 320;

  static final Configuration CONF = new Configuration();
  static final List<List<Object>> ROWS = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    CONF.set("fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem"); // leaves no .crc files
    for (String line : Files.readAllLines(Paths.get(args[0], "orders.jsonl"))) ROWS.add(row(new ObjectMapper().readTree(line)));

    try (OutputStream out = Files.newOutputStream(Paths.get(args[0], "orders.hive.txt"))) {
      for (Text line : lines()) out.write((line + "\n").getBytes("UTF-8"));
    }
    sequenceFile(new Path(args[0], "orders.seq"), CompressionType.NONE);
    sequenceFile(new Path(args[0], "orders.record.seq"), CompressionType.RECORD);
    sequenceFile(new Path(args[0], "orders.block.seq"), CompressionType.BLOCK);
    rcFile(new Path(args[0], "orders.rc"));
  }

  static List<Object> row(JsonNode order) {
    List<Object> items = order.get("items").isNull() ? null : new ArrayList<>();
    for (JsonNode item : order.get("items")) items.add(Arrays.asList(item.get("sku").textValue(), item.get("quantity").intValue()));
    return Arrays.asList(order.get("order_id").longValue(), Timestamp.from(Instant.parse(order.get("placed_at").textValue())),
        order.get("status").textValue(), order.get("city").textValue(), HiveDecimal.create(order.get("price").asText()),
        order.get("weight_kg").floatValue(), order.get("points").intValue(), order.get("gift").booleanValue(),
        order.get("tracking").textValue(), order.get("note").textValue(), items);
  }

  static ObjectInspector prepare(AbstractSerDe serde) throws Exception {
    Properties table = new Properties();
    table.setProperty("columns", NAMES);
    table.setProperty("columns.types", TYPES);
    serde.initialize(CONF, table);
    return TypeInfoUtils.getStandardJavaObjectInspectorFromTypeInfo(
        TypeInfoUtils.getTypeInfoFromObjectInspector(serde.getObjectInspector()));
  }

  static List<Text> lines() throws Exception {
    LazySimpleSerDe serde = new LazySimpleSerDe();
    ObjectInspector inspector = prepare(serde);
    List<Text> lines = new ArrayList<>();
    for (List<Object> row : ROWS) lines.add(new Text((Text) serde.serialize(row, inspector)));
    return lines;
  }

  /** As in Hive, each key is empty and each value is a line of text. */
  static void sequenceFile(Path path, CompressionType mode) throws Exception {
    DefaultCodec zlib = new DefaultCodec();
    zlib.setConf(CONF);
    try (SequenceFile.Writer writer = SequenceFile.createWriter(CONF, SequenceFile.Writer.file(path),
        SequenceFile.Writer.keyClass(BytesWritable.class), SequenceFile.Writer.valueClass(Text.class),
        SequenceFile.Writer.compression(mode, zlib))) {
      int written = 0;
      for (Text line : lines()) {
        if (written > 0 && written % GROUP_ROWS == 0) writer.sync();
        writer.append(new BytesWritable(), line);
        written++;
      }
    }
  }

  static void rcFile(Path path) throws Exception {
    ColumnarSerDe serde = new ColumnarSerDe();
    ObjectInspector inspector = prepare(serde);
    CONF.setInt(RCFile.COLUMN_NUMBER_CONF_STR, NAMES.split(",").length);
    CONF.setInt(RCFile.RECORD_INTERVAL_CONF_STR, GROUP_ROWS);
    RCFile.Writer writer = new RCFile.Writer(path.getFileSystem(CONF), CONF, path);
    for (List<Object> row : ROWS) writer.append(serde.serialize(row, inspector));
    writer.close();
  }
}
