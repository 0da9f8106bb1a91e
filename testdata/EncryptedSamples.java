import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.util.Map;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.crypto.*;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.*;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.*;

/** Writes encrypted files with parquet-java. make_feature_samples.py runs it, and has the same rows and made-up keys. */
public class EncryptedSamples {
  static final MessageType SCHEMA = MessageTypeParser.parseMessageType(
      "message accounts { required int64 id; optional binary pin (STRING); repeated int32 visits; }");

  public static void main(String[] args) throws Exception {
    write(args[0], "encrypted-footer.parquet", WriterVersion.PARQUET_1_0, columns().withFooterKeyMetadata(bytes("kf")));
    write(args[0], "encrypted-signed-ctr-v2.parquet", WriterVersion.PARQUET_2_0,
        columns().withPlaintextFooter().withAlgorithm(ParquetCipher.AES_GCM_CTR_V1));
    write(args[0], "encrypted-prefix-v2.parquet", WriterVersion.PARQUET_2_0,
        FileEncryptionProperties.builder(bytes("footer key 01234")).withAADPrefix(bytes("accounts.0")).withoutAADPrefixStorage());
  }

  static byte[] bytes(String text) { return text.getBytes(StandardCharsets.UTF_8); }

  static FileEncryptionProperties.Builder columns() {
    ColumnPath pin = ColumnPath.get("pin"), visits = ColumnPath.get("visits");
    return FileEncryptionProperties.builder(bytes("footer key 01234")).withEncryptedColumns(Map.of(
        pin, ColumnEncryptionProperties.builder(pin).withKey(bytes("pin key 0123456789abcdef")).withKeyID("kpin").build(),
        visits, ColumnEncryptionProperties.builder(visits).build()));
  }

  static void write(String folder, String name, WriterVersion version, FileEncryptionProperties.Builder encryption) throws Exception {
    try (ParquetWriter<Group> out = ExampleParquetWriter.builder(new LocalOutputFile(Paths.get(folder, name))).withType(SCHEMA)
        .withWriteMode(ParquetFileWriter.Mode.OVERWRITE).withWriterVersion(version).withCompressionCodec(CompressionCodecName.GZIP)
        .withRowGroupRowCountLimit(300).withPageRowCountLimit(100).withBloomFilterEnabled("pin", true).withBloomFilterNDV("pin", 50)
        .withDictionaryEncoding("pin", false).withPageWriteChecksumEnabled(false).withEncryption(encryption.build()).build()) {
      for (int i = 0; i < 600; i++) {
        Group row = new SimpleGroup(SCHEMA).append("id", (long) i);
        if (i % 7 != 0) row.append("pin", "pin-" + i % 40);
        for (int k = 0; k < i % 3; k++) row.append("visits", i % 5 + k);
        out.write(row);
      }
    }
  }
}
