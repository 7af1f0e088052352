// Fits one of Weka's trees on FOLDER/train.arff, prints the seconds that took and the leaves, and writes its
// predictions for FOLDER/test.arff to FOLDER/predictions as big-endian doubles.
import java.io.*;
import weka.classifiers.Classifier;
import weka.classifiers.trees.J48;
import weka.classifiers.trees.M5P;
import weka.core.*;

public class Weka {
  static Instances read(File file) throws IOException {
    Instances rows = new Instances(new BufferedReader(new FileReader(file)));
    rows.setClassIndex(rows.numAttributes() - 1);
    return rows;
  }

  public static void main(String[] arguments) throws Exception {
    String folder = arguments[0];
    Instances train = read(new File(folder, "train.arff"));
    Classifier tree = train.classAttribute().isNominal() ? new J48() : new M5P();
    if (tree instanceof J48 j48) j48.setSubtreeRaising(false);
    long start = System.nanoTime();
    tree.buildClassifier(train);
    double seconds = (System.nanoTime() - start) / 1e9;
    System.out.println(seconds + " " + (long) ((AdditionalMeasureProducer) tree).getMeasure("measureNumRules"));
    Instances test = read(new File(folder, "test.arff"));
    try (var out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(new File(folder, "predictions"))))) {
      for (int row = 0; row < test.numInstances(); row++) {
        for (double value : tree.distributionForInstance(test.instance(row))) out.writeDouble(value);
      }
    }
  }
}
